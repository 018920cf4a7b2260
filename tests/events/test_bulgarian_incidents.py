"""The Bulgarian cues for incidents. All posts are invented."""

from datetime import UTC, datetime, timedelta

import pytest

START = datetime(2021, 3, 9, 12, tzinfo=UTC)
TOLLS = ("dead", "injured", "missing", "displaced")


@pytest.fixture(scope="module")
def incidents(annotated, templates):
    """The templates for texts with no event id, however low their confidence. A pair is the days gone by and a text."""

    def find(*posts):
        dated = [(0, post) if isinstance(post, str) else post for post in posts]
        records = [
            {"text": text, "created_at": (START + timedelta(days=days, minutes=10 * n)).isoformat()}
            for n, (days, text) in enumerate(dated)
        ]
        return templates(annotated(*records, lang="bg", event_id=None), None, min_confidence=0)

    return find


def tolls(template):
    return {slot: template["slots"][slot] for slot in TOLLS if slot in template["slots"]}


REPORTS = [
    (
        "earthquake",
        "Трус с магнитуд 5,8 и дълбочина 10 км разлюля Перник, трима са ранени",
        {"magnitude": 5.8, "depth": 10, "injured": 3, "city": "Pernik"},
    ),
    (
        "flood",
        "Наводнението във Варна взе 11 жертви, 200 къщи са залети, паднаха 90 литра на квадратен метър",
        {"dead": 11, "homes": 200, "rainfall": 90, "city": "Varna"},
    ),
    ("flood", "Река преля край Карлово, евакуирани са 350 души", {"displaced": 350}),
    (
        "storm",
        "Ураганът „Мирела“ от категория 4 удари Куба с ветрове до 220 км/ч, 7 души загинаха",
        {"category": 4, "wind_speed": 220, "dead": 7, "country": "Cuba"},
    ),
    ("tornado", "Торнадо в Оклахома уби петима и разруши 40 къщи", {"dead": 5, "homes": 40}),
    (
        "wildfire",
        "Горски пожар край Харманли изпепели 3000 декара, 120 души са евакуирани",
        {"area_burnt": 300, "displaced": 120},
    ),
    ("wildfire", "Пожар в Хасковско обхвана 500 дка борова гора", {"area_burnt": 50, "region": "Haskovo"}),
    (
        "fire",
        "Двама загинаха при пожар в блок в Бургас, четирима са в болница",
        {"dead": 2, "injured": 4, "city": "Burgas"},
    ),
    ("fire", "Пламна склад в Шумен", {"city": "Shumen"}),
    ("explosion", "Взрив в цех край Казанлък: трима ранени, двама са в неизвестност", {"injured": 3, "missing": 2}),
    (
        "attack",
        "Атентат в Кабул отне живота на 31 души, ранените са над 60",
        {"dead": 31, "injured": 60, "city": "Kabul"},
    ),
    ("attack", "Терористична атака в Бамако, нападателите държат 20 заложници", {"hostages": 20}),
    ("shooting", "Стрелба в Плевен: мъж застреля двама и простреля трима", {"dead": 2, "injured": 3}),
    (
        "plane-crash",
        "Самолет Боинг 737 със 112 души на борда се разби в Иран, има 3 оцелели",
        {"aboard": 112, "survivors": 3, "aircraft_type": "Боинг 737"},
    ),
    ("shooting", "Съседът беше прострелян и убит в Плевен", {"dead": 1, "injured": None}),
    ("shooting", "Мъж застреля жена си и се самоуби в Плевен", {"dead": 2}),
    ("shooting", "Стрелба в Плевен: петима простреляни, двама от тях починаха", {"dead": 2, "injured": 3}),
    ("storm", "Ураган с ветрове от 200 километра в час удари Куба", {"wind_speed": 200}),
    ("road-accident", "Две катастрофи отнеха живота на 9 души в Нигерия", {"dead": 9}),
    ("plane-crash", "Самолет се разби в Непал, никой от 93-мата на борда не оцеля", {"dead": 93}),
    ("plane-crash", "Самолетна катастрофа в Непал, загинали са 18 души", {"dead": 18, "country": "Nepal"}),
    (
        "plane-crash",
        "Военен хеликоптер Ми-17 катастрофира край Пловдив, двама пилоти загинаха",
        {"dead": 2, "aircraft_type": "Ми-17"},
    ),
    (
        "train-crash",
        "Влакът София - Варна дерайлира край Мездра, 14 пътници пострадаха",
        {"injured": 14, "line": "София - Варна", "city": "Mezdra"},
    ),
    ("train-crash", "Тежка влакова катастрофа в Индия с 40 жертви", {"dead": 40}),
    (
        "road-accident",
        'Верижна катастрофа с 6 коли на АМ "Тракия" край Пазарджик, петима са ранени',
        {"vehicles": 6, "road": "Тракия", "injured": 5, "city": "Pazardzhik"},
    ),
    (
        "road-accident",
        "ПТП на път I-1 между Враца и Мездра, загина 45-годишен шофьор",
        {"road": "I-1", "dead": 1, "region": "Vratsa"},
    ),
    ("road-accident", "Автобус се преобърна в Пловдивско, пострадали са 9 души", {"injured": 9, "region": "Plovdiv"}),
    ("collapse", "Срути се сграда в Русе, двама работници загинаха, 4 души са затрупани", {"dead": 2, "trapped": 4}),
    ("landslide", "Свлачище край Смолян разруши 5 къщи, един човек е в неизвестност", {"homes": 5, "missing": 1}),
    ("landslide", "Лавина уби двама скиори над Банско", {"dead": 2}),
    ("disruption", "Задръстване от 8 км на магистрала „Хемус“ край Ботевград", {"length": 8, "road": "Хемус"}),
    ("disruption", "Авария остави 12 000 абонати без ток в Добрич", {"without_power": 12000, "city": "Dobrich"}),
    ("disruption", "Спряно е движението на влаковете между Видин и Лом", {"country": "Bulgaria"}),
]


@pytest.mark.parametrize(("kind", "text", "slots"), REPORTS)
def test_a_report_of_each_kind(incidents, kind, text, slots):
    [found] = incidents(text)
    assert (found["kind"], {slot: found["slots"].get(slot) for slot in slots}) == (kind, slots)


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("загинаха 12 души", {"dead": 12}),
        ("12 души са загинали", {"dead": 12}),
        ("загинали са най-малко 12 човека", {"dead": 12}),
        ("били загинали дванайсет души", {"dead": 12}),
        ("12 души били убити", {"dead": 12}),
        ("броят на жертвите достигна 12", {"dead": 12}),
        ("броят на загиналите се увеличи от 9 на 12", {"dead": 12}),
        ("жертвите вече са 12, а ранените - 30", {"dead": 12, "injured": 30}),
        ("до 12 нарасна броят на жертвите", {"dead": 12}),
        ("убити 12 души, ранени трима полицаи", {"dead": 12, "injured": 3}),
        ("12 загинали 30 ранени", {"dead": 12, "injured": 30}),
        ("загинали: 12, ранени: 30", {"dead": 12, "injured": 30}),
        ("има 12 жертви и 30 пострадали", {"dead": 12, "injured": 30}),
        ("12 души, сред които 3 деца, загинаха", {"dead": 12}),
        ("един загинал и седмина ранени", {"dead": 1, "injured": 7}),
        ("шестима загинаха, други двама се издирват", {"dead": 6, "missing": 2}),
        ("загина жена", {"dead": 1}),
        ("мъж и жена загинаха", {"dead": 2}),
        ("пострада 46-годишен работник", {"injured": 1}),
        ("78 годишен мъж загина", {"dead": 1}),
        ("2 хил. души останаха без дом", {"displaced": 2000}),
        ("десетки хиляди са евакуирани", {"displaced": 20000}),
        ("няма жертви, но 8 души са ранени", {"injured": 8}),
        ("мъж и две деца загинаха", {"dead": 3}),
        ("загина известен актьор", {"dead": 1}),
        ("момиченце на 2 години е загинало", {"dead": 1}),
        ("хиляди загинаха", {"dead": 2000}),
        ("5 хиляди души загинаха", {"dead": 5000}),
        ("двама са тежко ранени, а трима леко", {"injured": 5}),
        ("шофьорът загина на място, жена и две деца са в болница", {"dead": 1, "injured": 3}),
        ("а 900 души починаха от холера", {}),
        ("цяло семейство е загинало", {}),
        ("има втора жертва", {"dead": 2}),
        ("полицията отрече да има 20 загинали", {}),
        ("информацията за 20 загинали е невярна", {}),
        ("загинаха 300 овце", {}),
        ("жертвите може да достигнат 500", {}),
    ],
)
def test_tolls_in_any_word_order(incidents, words, expected):
    [found] = incidents(f"Силно земетресение разтърси Албания, {words}")
    assert tolls(found) == expected


@pytest.mark.parametrize(
    "text",
    [
        "Политическо земетресение в София след вота",
        "Трус в БСП: оставки във Варна",
        "Този бюджет е катастрофа за България",
        "Хуманитарна катастрофа в Йемен",
        "Лавина от жалби заля съда в Пловдив",
        "Буря в чаша вода в Бургас",
        "Взрив на недоволство в Русе",
        "Певица от Варна взриви мрежата",
        "Евтини домати наводниха пазара в България",
        "В София пак се работи на пожар",
        "Преговорите в Брюксел дерайлираха",
        "Злато за България в спортната стрелба",
        "Има опасност от наводнение във Видин",
        "Възможна е градушка в Пазарджик",
        "Учение за действия при земетресение в Стара Загора",
        "Земетресенията са често явление в Япония",
        "10 години от атентата в Мадрид",
        "Пловдив не е подготвен за силно земетресение",
        "Осуетиха атентат в Париж",
        "Слух за предстоящо силно земетресение изплаши Варна",
        "През изминалото денонощие в България са станали 19 ПТП с 22 ранени",
    ],
)
def test_figures_of_speech_forecasts_and_memories_are_no_incidents(incidents, text):
    assert incidents(text) == []


@pytest.mark.parametrize(
    "words",
    [
        "но никой не загина",
        "нито един човек не е загинал",
        "не загина нито един човек",
        "никой не е пострадал",
        "никой не е ранен",
        "мина без жертви",
        "няма данни за жертви и пострадали",
    ],
)
def test_a_denial_is_no_casualty(incidents, words):
    [found] = incidents(f"Земетресение в Чили събори комини, {words}")
    assert not any(tolls(found).values())


def test_an_age_that_stands_for_a_person_is_no_toll(incidents):
    [found] = incidents("26-годишен загина при катастрофа край Русе")
    assert tolls(found) == {"dead": 1}


def test_a_telephone_number_is_no_toll(incidents):
    [found] = incidents("Земетресение в Чили: близките на жертвите да звънят на 0800 12 345 или на 112")
    assert tolls(found) == {}


def test_a_toll_goes_to_the_incident_of_its_clause(incidents):
    found = incidents("Бурята във Флорида уби 40 души, а сега трус с магнитуд 6,9 удари Аляска")
    assert {one["kind"]: tolls(one) for one in found} == {"storm": {"dead": 40}, "earthquake": {}}


@pytest.mark.parametrize(
    "text",
    [
        "Хаити не се е възстановила от земетресението, а сега ураганът уби 300 души",
        "Хаити така и не се съвзе след земетресението и сега ураганът взе 300 жертви",
    ],
)
def test_an_earlier_disaster_takes_no_toll(incidents, text):
    [found] = incidents(text)
    assert (found["kind"], tolls(found)) == ("storm", {"dead": 300})


@pytest.mark.parametrize("likeness", ["усетихме го като малко земетресение", "помислихме, че е земетресение"])
def test_a_comparison_is_no_incident(incidents, likeness):
    [found] = incidents(f"Взрив в завод в Габрово уби петима, {likeness}")
    assert (found["kind"], tolls(found)) == ("explosion", {"dead": 5})


def test_the_place_of_a_broadcast_is_not_the_scene(incidents):
    [found] = incidents("Поне 90 загинали при земетресението в Перу, включваме се на живо в 6:00 ч. в Хонконг")
    assert found["slots"]["country"] == "Peru"


def test_the_town_of_a_dateline_is_not_the_scene(incidents):
    [found] = incidents("СОФИЯ, България -- Взрив рани трима работници край Габрово")
    assert found["slots"]["city"] == "Gabrovo"


def test_a_government_that_confirms_its_dead_has_no_earthquake(incidents):
    [found] = incidents(
        "Земетресение с магнитуд 7 уби 90 души в Перу",
        "София потвърди, че двама българи са сред 90-те загинали при земетресението с магнитуд 7",
    )
    assert (found["slots"]["country"], tolls(found)) == ("Peru", {"dead": 90})


def test_a_lowered_warning_does_not_lower_the_toll(incidents):
    [found] = incidents(
        "Земетресение в Чили, двама загинали",
        "Две жертви на труса в Чили",
        "Двама души загинаха при земетресението в Чили",
        "Трусът в Чили взе 2 жертви",
        "Един човек загина при труса в Чили. Предупреждението за цунами е понижено",
    )
    assert tolls(found) == {"dead": 2}


def test_a_count_of_earthquakes_is_no_magnitude(incidents):
    [found] = incidents("Две земетресения с магнитуд 6,3 удариха Херат")
    assert found["slots"]["magnitude"] == 6.3


def test_two_earthquakes_in_one_country_keep_their_tolls(incidents):
    found = incidents(
        "Земетресение с магнитуд 8,2 удари Мексико, 90 загинали",
        (6, "Земетресение в Мексико Сити, 150 загинали"),
        (6, "Земетресение с магнитуд 7,1 удари Мексико Сити, 200 загинали"),
    )
    assert sorted(one["slots"]["dead"] for one in found) == [90, 200]


def test_a_town_is_not_taken_for_its_namesake_abroad(incidents):
    found = incidents("Горски пожари край Атина, Гърция", "Горски пожар уби десетки в Мати")
    assert [one["slots"]["country"] for one in found] == ["Greece"]


def test_vague_counts_give_the_least_that_is_meant(incidents):
    [found] = incidents("Стотици загинали и десетки ранени при земетресение в Иран")
    assert tolls(found) == {"dead": 200, "injured": 20}


def test_all_on_board_are_the_dead(incidents):
    [found] = incidents("Самолет се разби в Русия, всички 93 души на борда загинаха")
    assert tolls(found) == {"dead": 93}


@pytest.mark.parametrize(
    "later",
    [
        "Проучване: силно земетресение в Лима означава 50 000 загинали",
        "Учени: силен трус в Лима би убил 50 000 души",
        "При силно земетресение в Лима ще има 50 000 жертви",
        "Земетресението в Лима напомня за Хаити, където загинаха 200 000 души",
    ],
)
def test_studies_and_memories_give_no_toll(incidents, later):
    [found] = incidents("Земетресение с магнитуд 6 удари Лима", later)
    assert tolls(found) == {}


@pytest.mark.parametrize("storm", ["Бурята „Мирела“", 'Ураганът "Мирела"', "Тайфунът Мирела", "Циклонът „Мирела“"])
def test_a_storm_has_its_name_with_or_without_quotes(incidents, storm):
    [found] = incidents(f"{storm} връхлетя Япония")
    assert found["name"] == "Мирела"


@pytest.mark.parametrize(
    ("english", "later"),
    [
        ("Magnitude 6.4 earthquake hits Athens, 12 dead", "Жертвите на труса в Атина вече са 15"),
        ("Hurricane Mirela kills 12 in Cuba", "Ураганът „Мирела“ взе 15 жертви"),
        ("Floods in Venice leave 12 dead", "15 загинали при наводнението във Венеция"),
        ("Plane crashes near Warsaw, 12 killed", "Самолет се разби в Полша, 15 загинали"),
        ("Bomb attack in Brussels kills 12", "Атентатът в Брюксел отне живота на 15 души"),
        ("12 dead in shooting in Vienna", "15 убити при стрелба във Виена"),
        ("Train derails near Milan, 12 dead", "Влак дерайлира край Милано, 15 жертви"),
        ("12 killed in bus crash near Prague", "Автобус катастрофира край Прага, 15 загинали"),
    ],
)
def test_a_post_joins_an_incident_that_was_reported_in_english(annotated, templates, english, later):
    posts = annotated({"text": english, "lang": "en"}, {"text": later, "lang": "bg"}, event_id=None)
    [found] = templates(posts, None)
    assert (found["post_count"], found["slots"]["dead"]) == (2, 15)


def test_a_dateline_alone_gives_no_town(incidents):
    [found] = incidents("АТИНА, Гърция -- Автобус катастрофира, 9 души загинаха")
    assert (found["slots"]["country"], found["slots"].get("city")) == ("Greece", None)


def test_a_lone_report_does_not_take_the_toll_of_a_post_with_no_place_hours_later(incidents):
    found = incidents("Взрив в завод в Габрово", (0.4, "Трима загинаха при експлозия на борда на танкер"))
    assert [tolls(one) for one in found if one["slots"].get("city") == "Gabrovo"] == [{}]
