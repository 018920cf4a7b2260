"""Invented posts, written on Wednesday 13 May 2015 at 14:30. Each time expression stands as [text=value mod]."""

EXAMPLES = {
    "dates": """
        Filed on [May 5, 2014=2014-05-05] and again on [3rd June 2015=2015-06-03]
        Logged [21-Oct-13=2013-10-21], first seen [Jan-04-1991=1991-01-04]
        Report of [2014-08-30=2014-08-30] is out
        Built in [May '09=2009-05]
        It opens on the [twenty-first of June=2015-06-21]
        Worst flood since [1974=1974]
        Sales fell in [the third quarter of 2014=2014-Q3]
        A song from [the early 1980s=198 START]
        A bridge from [the 19th century=18]
        Work began in [the second week of March=2015-W11]
        We meet on [the last Friday of May=2015-05-29]
        Clocks change on [the last Sunday in October=2015-10-25]
        Rent is due on [the last day of next month=2015-06-30]
    """,
    "a round count behind a date": """
        On [May 3=2015-05-03], 2000 people were evacuated
        The blast of [May 3, 2000=2000-05-03] killed 12
    """,
    "impossible dates": """
        Signed on [April 31, 2015=null]
        Signed on [Feb 30=null]
    """,
    "tense": """
        The dam broke on [28th April=2015-04-28]
        The dam will reopen on [28th February=2016-02-28]
        We were there on [Friday=2015-05-08]
        We will be there on [Monday=2015-05-18]
        The school will be closed on [Monday=2015-05-18]
        No power since [Thursday=2015-05-07]
        It happened in [June=2014-06]
        My exam is on [Monday=2015-05-18]
        The match was moved to [Saturday=2015-05-16]
        Rent was due on [the 28th=2015-04-28]
        Shut until [January=2016-01]
    """,
    "counted from today": """
        🌊 Rain [today=2015-05-13], and more rain [today=2015-05-13]
        See you [2moro=2015-05-14] or [tonite=2015-05-13TNI]
        Crews arrive [tomorrow evening=2015-05-14TEV]
        It began [the day before yesterday=2015-05-11]
        Storms [this weekend=2015-W20-WE] and [next week=2015-W21]
        Shut on [the weekend of May 2=2015-W18-WE]
        Come on [Friday next week=2015-05-22]
        Done by [the end of the month=2015-05 END]
        We met [last Easter=2015-04-05]
        Home for [next Thanksgiving=2015-11-26]
        Evacuate [now=PRESENT_REF]
    """,
    "offsets": """
        Quake [6 min ago=2015-05-13T14:24]
        Posted [30m ago=2015-05-13T14:00]
        It rained [three days ago=2015-05-10]
        I will leave [a week from today=2015-05-20]
        It opened [3 years ago today=2012-05-13]
        We left [a few years ago=PAST_REF]
        The ferry leaves in [two hours=2015-05-13T16:30]
        It was done in [two hours=PT2H]
        Nine towns, 40 fires in [7 days=P7D]
        The worst storm in [20 years=P20Y]
    """,
    "the clock": """
        Felt at [1:49 PM=2015-05-13T13:49]
        Update [2019-12-16 20:34:02=2019-12-16T20:34:02]
        Logged [2015-05-12T10:00:00-05:00=2015-05-12T10:00:00] by us
        Landfall at [1400 GMT=2015-05-13T14:00]
        Doors open at [half past six=2015-05-13T18:30]
        Call me at [3:30=2015-05-13T15:30]
        The show will start at [8=2015-05-13T20:00]
        Vigil [tonight=2015-05-13TNI] at [8=2015-05-13T20:00]
        See you at [3=2015-05-13T15:00]
        Woke [last night=2015-05-12TNI] at [2am=2015-05-13T02:00]
    """,
    "ranges": """
        Line closed on [22 May=2015-05-22] from [09:00=2015-05-22T09:00] to [16:00=2015-05-22T16:00]
        Open from [10=2015-06-10] to [12 June=2015-06-12]
        Out between [3=2015-05-12T15:00] and [4 pm yesterday=2015-05-12T16:00]
        Open [8=2015-05-13T20:00]-[10pm=2015-05-13T22:00]
        The fair ran [March 3=2012-03-03]-[5, 2012=2012-03-05]
        Shut from [Monday=2015-05-18] to [Wednesday next week=2015-05-20]
        Sale from [5/20=2015-05-20] to [5/25=2015-05-25]
        Curfew [22:00=2015-05-13T22:00] to [02:00=2015-05-14T02:00]
        It was shut from [28 December=2014-12-28] to [3 January=2015-01-03]
    """,
    "lengths and sets": """
        It shook for [45 seconds=PT45S]
        We waited [an hour and a half=PT1H30M]
        Gone for [more than two weeks=P2W MORE_THAN]
        Drills [every Monday=XXXX-WXX-1] at [5pm=XXXX-WXX-1T17:00]
        Forty quakes in [the past month=P1M]
        Bins go out [every other Tuesday=P2W]
        Water comes [twice a day=P1D]
    """,
    "dates named earlier": """
        On [3 May 2011=2011-05-03] it began. On [5 May=2011-05-05] it ended. [Two days later=2011-05-07] they left.
        Built in [May 1998=1998-05], the bridge collapsed on [30 April=2015-04-30]
        It began on [April 2=2015-04-02]. [The next day=2015-04-03] it was over.
        Sales fell in [the first quarter=2015-Q1] from 9 million [a year earlier=2014-Q1]
        It began on [April 2=2015-04-02]. [A few days later=PXD] it was over.
        He came on [Monday=2015-05-11]. In [the evening=2015-05-11TEV] he left.
        Rents rose in [recent years=PXY]
    """,
    "ranges with a day at each end": """
        Shut from [9pm=2015-05-16T21:00] on [Saturday=2015-05-16] to [5am=2015-05-19T05:00] on [Tuesday=2015-05-19]
        Shut from [Friday=2015-05-15] at [7pm=2015-05-15T19:00] to [Monday=2015-05-18] at [5am=2015-05-18T05:00]
        Off between [9am=2015-05-18T09:00] on [Monday=2015-05-18] and [5pm=2015-05-21T17:00] on [Thursday=2015-05-21]
        Shut from [9pm=2011-04-02T21:00] on [2 April=2011-04-02] to [5am=2011-04-04T05:00] on [4 April 2011=2011-04-04]
        Closed from [10pm=2015-05-13T22:00] to [6am tomorrow=2015-05-14T06:00]
        Open [Friday=2015-05-15] at [8pm=2015-05-15T20:00], [Saturday=2015-05-16] at [9pm=2015-05-16T21:00]
        Open [Monday=2015-05-18] from [9=2015-05-18T09:00] to [5=2015-05-18T17:00]
        Strike from [Friday=2015-05-15] to [Friday=2015-05-22]
        No rain from [Friday=2015-05-08] until [today=2015-05-13]
    """,
    "dates in figures": """
        Applications due [6/15=2015-06-15]
        Reopening [18/5=2015-05-18] at [9am=2015-05-18T09:00]
        Closed [5/6=2015-05-06] to [5/20=2015-05-20]
        Valid until [08/2017=2017-08]
        Filed on [23/Sep/2014=2014-09-23]
    """,
    "weekdays": """
        We fly to Rome on [Tuesday=2015-05-19]
        See you [Sunday=2015-05-17]
        Road closed on [Monday=2015-05-18] for repairs
        Quake kills 5 on [Friday=2015-05-08]
        Photos from [Saturday=2015-05-09]
        The count is on [Tuesday=2015-06-02] ([2 June=2015-06-02])
        The count is on [2 June=2015-06-02] ([Tuesday=2015-06-02])
        It runs [Friday=2015-05-29] to [Sunday=2015-05-31] ([29=2015-05-29]-[31 May=2015-05-31])
        See you [next week=2015-W21] on [Thursday=2015-05-21]
        The count is [two weeks on Monday=2015-06-01]
        The count is [a fortnight tomorrow=2015-05-28]
        It was [a week last Friday=2015-05-01]
        We meet [Friday in two weeks=2015-05-29]
        Closed for [two weeks=P2W] on [Monday=2015-05-18]
        Away over [Labor Day weekend=2015-W36-WE]
    """,
    "sets and fractions": """
        We meet [every week on Sunday=XXXX-WXX-7] at [5pm=XXXX-WXX-7T17:00]
        Rent is due [every month on the 5th=XXXX-XX-05]
        Open [weekdays=XXXX-WXX-WD] from [9am=XXXX-WXX-WDT09:00]
        Quiz on [Tuesday nights=XXXX-WXX-2TNI]
        Power went off [3/4 of an hour ago=2015-05-13T13:45]
        Waited [1 1/2 hours=PT1H30M]
        Bus 7 is [0:12:00=PT12M] late
    """,
    "lists of days": """
        Classes [May 16=2015-05-16]-[17=2015-05-17], [23=2015-05-23]-[24=2015-05-24]
        Shut on [2=2015-06-02], [9=2015-06-09] and [16 June=2015-06-16]
        Fair [May 29=2015-05-29]-[31=2015-05-31], [June 5=2015-06-05]-[7=2015-06-07]
        Exams on [the 18th=2015-05-18] and [19th=2015-05-19], [9am=2015-05-19T09:00]
        On [May 3=2015-05-03], 14 protesters were held
    """,
    "a time and its day": """
        Match on [Saturday=2015-05-16]. Kick-off at [3pm=2015-05-16T15:00].
        Quake on [Monday=2015-05-11]. Briefing at [3pm=2015-05-13T15:00].
        Storm due [tomorrow=2015-05-14]. The river peaked at [6am=2015-05-13T06:00].
        Shut [Mon 18 May=2015-05-18] to [Wed 20 May, 9pm=2015-05-20T21:00] to [5am=2015-05-21T05:00]
        Meeting [6/2=2015-06-02] at [7pm=2015-06-02T19:00]
        I will rest [the whole day tomorrow=2015-05-14]
        Closed [all day Monday=2015-05-18]
    """,
    "words around a time": """
        What a hot [day=P1D]
        Happy [Sunday=2015-05-10] to you
        Come to the club [this Sat=2015-05-16]
        Half price [every Thursday=XXXX-WXX-4] + 5% back
        Sales in [fiscal 2009=2009] were flat
        They said that [first-quarter=2015-Q1] sales fell
        Up from [the year-ago third quarter=2014-Q3]
        Paid over [a three-year period=P3Y]
        The firm said it pays on [June 7=2015-06-07]
        In [March=2015-03] road deaths rose
    """,
    "a count after a time": """
        Bus crash on [Monday=2015-05-11], 5 dead
        Quake hit on [Tuesday=2015-05-12] 20 houses destroyed
        The blast on [May 7=2015-05-07] killed 25
    """,
    "names": """
        Fire on Christmas Island, and a crash on Spring Street
        Lights @ Christmas in the Square
        Future Wage Growth Looks Weak
        She told "This Week" nothing
    """,
    "no time at all": """
        Storm update (1/2)
        More than a half dozen boats sank
        Their 25th anniversary
        M 5.4, 10.5 km deep, 1900 homeless
        What a dreadful week
        Goal in the 88th minute
        Rated 9/10 by us
        They may want a boat, can you lend one?
        Students march on parliament
        We sat in the sun
        Good morning everyone
        M6.1 quake at 38° 12′N, depth 12 km, event id 4102014
        Call 555-1234 for help
        Won 3-1 at home
        Tickets cost $2015 each
        Over 2000 people evacuated
        A 12-year-old girl was rescued
    """,
}


def test_english(marked, example):
    assert marked(example) == example


def test_types(timexes):
    spans = timexes("Shut on Friday at 5pm for two hours, as it is every week")
    assert [span["type"] for span in spans] == ["DATE", "TIME", "DURATION", "SET"]


def test_a_weekday_in_the_last_hashtag(timexes):
    assert [span["type"] for span in timexes("THEY NEED HELP #Help #Friday")] == ["DATE"]


def test_in_a_report_only_a_verb_close_by_settles_the_year(timexes):
    filler = "The harbour board has a long list of works and little money for any of them. " * 8
    text = (
        f"{filler} The pier collapsed on June 9. The board set aside funds for a public hearing in the hall on June 2."
    )
    assert [span["value"] for span in timexes(text)] == ["2014-06-09", "2015-06-02"]
