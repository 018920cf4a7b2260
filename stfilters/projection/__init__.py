"""Carrying annotations over to a translation (PHEME chapter 4): translate, align, project, review.

translation  the `translate` stage, and the translators that it can call
alignment    the `align` stage, which links words by a `model`, made by `training`
rules        projection: where each span falls, given the links
stage        `project-annotations`, which runs those three
review       questions for people about the projected spans, their answers, and dropping spans

They share `sentences` (cutting and pairing texts), `spelling` (how alike two words look) and `pharaoh` (written links).
"""
