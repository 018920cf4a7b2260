window.YTD.tweets.part0 = [
 {"text": "a \" } \ud83d", "n": NaN},
 {"id": 1e30, "text": "b"}
]