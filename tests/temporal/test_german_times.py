"""Invented posts, written on Wednesday 13 May 2015 at 16:30 in Berlin. Each time stands as [text=value mod]."""

import pytest

from stfilters.temporal.reading.vocabulary import read_number

EXAMPLES = {
    "a count after a time": """
        Unfall am [Montag=2015-05-11], 5 Tote
        Unfall um [8 Uhr=2015-05-13T08:00], 15 Autos wurden beschädigt
        Es gab um [8 Uhr=2015-05-13T08:00] 15 Verletzte
    """,
    "dates": """
        Der Bericht vom [2014-07-30=2014-07-30] ist da
        Gemeldet am [04.05.2015=2015-05-04]
        Der Beitrag vom [19.12.=2014-12-19] ist gut
        Gesperrt ab [20.5.=2015-05-20]
        Das Beben war am [3. März 2011=2011-03-03]
        Gebaut im [19. Jahrhundert=18]
        Fertig [Ende Juni=2015-06 END]
        Der Umsatz im [ersten Quartal 2015=2015-Q1]
        Lieferung in [KW 22=2015-W22]
        Unterschrieben am [31. Februar=null]
    """,
    "tense": """
        Der Damm brach am [Freitag=2015-05-08]
        Das Fest findet am [Montag=2015-05-18] statt
        Das Spiel wurde auf [Samstag=2015-05-16] verschoben
        Kein Strom seit [Donnerstag=2015-05-07]
        [Heute Nacht=2015-05-12TNI] hat es gebebt
        [Heute Nacht=2015-05-13TNI] wird es kalt
    """,
    "morning and tomorrow": """
        Es regnet [morgen=2015-05-14]
        Es bebte [heute Morgen=2015-05-13TMO]
        Wir fahren [morgen früh=2015-05-14TMO]
        Am [Morgen=2015-05-13TMO] kam der Regen
        Guten Morgen zusammen
    """,
    "compounds and spellings": """
        Wir kommen am [Freitagabend=2015-05-15TEV]
        Kino [heut Abend=2015-05-13TEV]
        Es dauerte [einundzwanzig Tage=P21D]
        Stau seit [anderthalb Stunden=PT1H30M]
        Es brannte in [der Nacht zum Sonntag=2015-05-09TNI]
    """,
    "the clock": """
        Beginn um [20.30 Uhr=2015-05-13T20:30]
        Anpfiff um [20.45=2015-05-13T20:45]
        Wir treffen uns [morgen=2015-05-14] um [halb acht=2015-05-14T07:30]
        Kaffee [morgen=2015-05-14] um [halb vier=2015-05-14T15:30]
        Das Beben war [gestern=2015-05-12] um [3 Uhr=2015-05-12T03:00]
        Wir treffen uns um [3=2015-05-13T15:00]
        Abfahrt um [8 Uhr abends=2015-05-13T20:00]
        Es war [gestern=2015-05-12] gegen [22 Uhr=2015-05-12T22:00 APPROX]
    """,
    "offsets": """
        Die Räumung beginnt [in drei Stunden=2015-05-13T19:30]
        Wir ziehen [heute in einer Woche=2015-05-20] um
        Der Sturm kam [vor drei Tagen=2015-05-10]
        Wir haben es [in drei Stunden=PT3H] geschafft
    """,
    "ranges, holidays and sets": """
        Gesperrt vom [18.=2015-05-18] bis [22. Mai=2015-05-22]
        Offen [morgen=2015-05-14] von [8.30=2015-05-14T08:30] bis [12 Uhr=2015-05-14T12:00]
        Ferien ab [Ostern 2016=2016-03-27]
        Wir kommen an [Pfingsten=2015-05-24]
        Offen [Freitag=2015-05-15] [9=2015-05-15T09:00]-[17 Uhr=2015-05-15T17:00]
        Wasser nur [jeden zweiten Tag=P2D]
        Es brannte in [der Nacht von Samstag=2015-05-09TNI] auf [Sonntag=2015-05-10]
        Probe [jeden Montag=XXXX-WXX-1]
    """,
    "announcements": """
        Zu von [21 Uhr=2015-05-16T21:00] am [Samstag=2015-05-16] bis [4 Uhr=2015-05-19T04:00] am [Dienstag=2015-05-19]
        Zu von [Freitag, 20 Uhr=2015-05-15T20:00], bis voraussichtlich [Montag, 5 Uhr=2015-05-18T05:00]
        Strom aus am [19.05=2015-05-19] von [9:00=2015-05-19T09:00] bis [16:00=2015-05-19T16:00]
        Offen von [18.05=2015-05-13T18:05] bis [19.30 Uhr=2015-05-13T19:30]
        Demo am [Samstag=2015-05-30] ([30.5.=2015-05-30]) um [14 Uhr=2015-05-30T14:00]
        Wir heiraten am [dritten zehnten=2015-10-03]
        Wir fahren [Montag in einer Woche=2015-05-25]
        Wir fahren [Freitag in 14 Tagen=2015-05-29]
        Wir fahren [nächste Woche=2015-W21] am [Donnerstag=2015-05-21]
        Stau am [Osterwochenende=2015-W14-WE]
        Die S4 [16:52=2015-05-13T16:52] ab Backnang
        Bus 7 hat [0:12:00=PT12M] Verspätung
        [Vor einer 1/2 Stunde=2015-05-13T16:00] fiel der Strom aus
        Es brannte [gestern spätabends=2015-05-12TEV]
    """,
    "plans and reports": """
        Am [Dienstag=2015-05-19] fällt die Schule aus
        Am [Dienstag=2015-05-12] fiel die Schule aus
        [Sonntag=2015-05-17] wählt die Stadt
        Am [Montag=2015-05-18] haben wir geschlossen
        Am [Freitag=2015-05-08] hat es gebrannt
        Am [Freitag=2015-05-08] sind wir nach Bonn gefahren
        Unfall auf der A3 am [Freitag=2015-05-08]
    """,
    "sets": """
        Markt [jede Woche am Freitag=XXXX-WXX-5]
        [Freitagabends=XXXX-WXX-5TEV] ist immer Stau
        Am [Montag abends=2015-05-18TEV] kommt er
        Der Bus fährt [werktags=XXXX-WXX-WD] um [7 Uhr=XXXX-WXX-WDT07:00]
    """,
    "no time at all": """
        Die Zukunft der Rente
        Tor in der 88. Minute
        Beben der Stärke 5,8 vor der Küste
        Endstand 2:1 für Kiel
        Rund 2000 Helfer sind im Einsatz
        Ein 58-Jähriger wurde gerettet
        Version 3.5. ist da
        Nur der 3. Platz
    """,
    "notices and names": """
        Spiel am [Samstag=2015-05-16]. Anpfiff um [15:30 Uhr=2015-05-16T15:30].
        Basar [heute=2015-05-13] [16=2015-05-13T16:00]-[21 Uhr=2015-05-13T21:00]
        Am [Dienstag=2015-05-19] testen wir die Sirenen
        Am [Sonntag=2015-05-10] ist ein Baum umgestürzt
        Gesehen [vor 4 T.=2015-05-09] am Bahnhof
        Treffen um [8=2015-05-13T08:00] wo genau
        Demo auf der Straße des 17. Juni
    """,
}


def test_german(marked, example):
    assert marked(example, "de", timezone=None) == example


def test_the_usual_zone_is_berlins(timexes):
    [span] = timexes("Es regnete gestern", "de", timezone=None)
    assert span["interval"] == ["2015-05-11T22:00:00Z", "2015-05-12T22:00:00Z"]


def test_a_history_stays_in_its_own_years(timexes):
    text = (
        "Der Bau begann am 3. April 1911 und ruhte ab Juli 1912. Im März 1913 und im Mai 1913 kam Hochwasser. "
        "Die Mauer von 1870 hielt. Am 5. Juni brach der Damm, zwei Tage später die Brücke."
    )
    assert [span["value"] for span in timexes(text, "de")][-2:] == ["1913-06-05", "1913-06-07"]


def test_a_history_goes_by_its_heading_and_not_by_an_aside(timexes):
    filler = "Die Arbeit am Deich ging nur langsam voran, denn es fehlte an Holz und an Leuten. " * 4
    text = (
        f"Der Bau begann am 3. April 1911 und ruhte ab Juli 1911. {filler}\n\n1913\n\n"
        f"Am 2. März 1913 kam Hochwasser. Die Mauer, die im Mai 1870 gebaut worden war, hielt. {filler}"
        "Am 5. Juni brach der Damm. Im August 1913 stand er wieder, und im September 1913 die Brücke."
    )
    assert {span["text"]: span["value"] for span in timexes(text, "de")}["5. Juni"] == "1913-06-05"


def test_the_end_of_the_year_in_a_history_is_not_that_of_an_aside(timexes):
    filler = "Die Arbeit am Deich ging nur langsam voran, denn es fehlte an Holz und an Leuten. " * 4
    text = (
        f"Der Bau begann am 3. April 1911 und ruhte ab Juli 1911. {filler}\n\n1913\n\n"
        f"Am 2. März 1913 kam Hochwasser. Die Mauer, die im Mai 1870 gebaut worden war, hielt. {filler}"
        "Zum Jahresende brach der Damm. Im Januar 1914 stand er wieder, und im März 1914 die Brücke."
    )
    assert {span["text"]: span["value"] for span in timexes(text, "de")}["Jahresende"] == "1913"


def test_years_before_christ_have_a_value_and_no_interval(timexes):
    [span] = timexes("Die Stadt fiel 480 v. Chr. an die Perser", "de")
    assert (span["value"], span["interval"]) == ("BC0480", None)


@pytest.mark.parametrize(("words", "number"), [("dreihundertzweiundvierzig", 342), ("1.200", 1200), ("7,3", 7.3)])
def test_numbers(words, number):
    assert read_number(words, "de") == number
