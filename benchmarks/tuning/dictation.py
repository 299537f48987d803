"""A bot's fixed questions, and fresh answers to them. All are model-written and invented."""

from random import Random

_PLACES = ("青葉", "若松", "緑", "桜", "栄", "朝日", "中央", "末広", "松原", "高砂", "泉", "弥生")
_PREFECTURES = ("山形県", "栃木県", "岐阜県", "奈良県", "愛媛県", "佐賀県", "東京都", "北海道")
_GOODS = ("牛乳", "食パン", "卵", "しょうゆ", "豆腐", "洗剤", "電池", "バナナ", "お茶", "目薬")


def draw_dictation(random: Random) -> tuple[str, list[str]]:
    """A question, and the parts of its answer that have pauses between them."""

    def digits(count: int) -> str:
        return "".join(random.choices("0123456789", k=count))

    number, place = random.randint, lambda: random.choice(_PLACES)
    goods = random.sample(_GOODS, number(2, 5))
    answers = {
        "お電話番号をお願いします。": [f"0{number(7, 9)}0", digits(4), digits(4)],
        "お客様番号を読み上げてください。": [digits(4), digits(4), digits(2)],
        "生年月日をお願いします。": [
            f"昭和{number(10, 63)}年",
            f"{number(1, 12)}月",
            f"{number(1, 28)}日",
        ],
        "お届け先のご住所をお願いします。": [
            random.choice(_PREFECTURES),
            f"{place()}市",
            f"{place()}町{number(1, 9)}丁目",
            f"{number(1, 30)}番{number(1, 20)}号",
        ],
        "ご注文の品をどうぞ。": [each + random.choice(("と", "と", "")) for each in goods[1:]]
        + goods[:1],
    }
    question, parts = random.choice(list(answers.items()))
    return question, [
        *parts[:-1],
        parts[-1] + random.choice(("です", "です", "", "でお願いします")),
    ]
