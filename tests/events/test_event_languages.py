"""The same incidents in German and Bulgarian. The posts are invented, and none was trained on."""

import pytest

from stfilters.events.tracking import open_tracker

CHILE = {"country": "Chile", "magnitude": 6.8, "depth": 25, "dead": 12, "injured": 1200, "tsunami": True}


@pytest.mark.parametrize(
    ("lang", "posts", "slots"),
    [
        (
            "de",
            [
                "Erdbeben der Stärke 6,8 erschüttert Chile, Herd in 25 Kilometern Tiefe",
                "Nach dem Beben in Chile: drei Tote. Ein Tsunami traf die Küste",
                "Chile: Zahl der Toten steigt auf zwölf, 1.200 Menschen verletzt",
            ],
            CHILE,
        ),
        (
            "bg",
            [
                "Земетресение с магнитуд 6,8 разлюля Чили, на дълбочина 25 км",
                "Трима загинали след труса в Чили. Цунами удари брега",
                "Чили: жертвите вече са дванадесет, 1 200 души са ранени",
            ],
            CHILE,
        ),
        (
            "de",
            ["Vor 5 Minuten leichtes Beben nahe Tübingen"],
            {"time": "21:56:00", "city": "Tübingen", "country": "Germany"},
        ),
        (
            "bg",
            ["Трус от 4,2 по Рихтер край Варна преди 5 минути"],
            {"time": "21:56:00", "city": "Varna", "magnitude": 4.2},
        ),
        ("de", ["Beben in Japan um 6:14 Uhr Ortszeit, keine Tsunami-Gefahr"], {"time": "21:14:00", "tsunami": None}),
        (
            "bg",
            ["Трус в Япония в 6:14 ч. местно време, няма опасност от цунами"],
            {"time": "21:14:00", "tsunami": None},
        ),
        ("de", ["Die Erde bebte 40 Sekunden, es folgten 30 Nachbeben"], {"duration": 40, "aftershocks": 30}),
        ("bg", ["Трусът продължи 40 секунди, следван от 30 вторични труса"], {"duration": 40, "aftershocks": 30}),
    ],
)
def test_the_same_template_in_each_language(template, lang, posts, slots):
    found = template(*posts, lang=lang)["slots"]
    assert {slot: found.get(slot) for slot in slots} == slots


@pytest.mark.parametrize(
    ("lang", "text"),
    [
        ("de", "Flugzeugabsturz in Peru: 93 Menschen an Bord, 41 Tote"),
        ("bg", "Самолет с 93 души на борда се разби в Перу, 41 загинали"),
    ],
)
def test_a_plane_crash_in_each_language(template, lang, text):
    slots = template(text, lang=lang, schema="plane-crash")["slots"]
    assert slots.items() >= {"country": "Peru", "aboard": 93, "dead": 41}.items()


def test_posts_in_three_languages_join_one_event(annotated):
    posts = [
        {"lang": "en", "text": "M6.8 earthquake hits Chile"},
        {"lang": "de", "text": "Schweres Erdbeben in Chile"},
        {"lang": "bg", "text": "Силно земетресение в Чили"},
        {"lang": "de", "text": "Politisches Erdbeben in Chile"},
        {"lang": "bg", "text": "Политическо земетресение в Чили"},
    ]
    with open_tracker() as tracker:
        first, *others = [record["event_id"] for record in tracker.assign([annotated(*posts)], is_all=True)]
    assert first is not None
    assert others == [first, first, None, None]
