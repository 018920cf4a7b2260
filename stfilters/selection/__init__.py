"""`select`: which posts and templates fit a question.

question     the options as conditions, cheapest first, each with the steps that it needs
place_names  which place a name or a code means
areas        the areas of --in, --near and --bbox, and whether a record's place lies there
periods      the times of --since and --until, and whether a record's time falls there
copies       the wordings that --unique has seen
"""
