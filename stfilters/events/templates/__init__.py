"""Filling an event's template.

    store         posts by event, each event with its `background`: what all its posts tell about any one
    model         a post -> each mention's probability for each slot, from a CRF with the `features`
    election      probabilities and cues -> `votes` for each slot's values
    choices       votes -> the values that stand, and those that can be derived
    writing       choices -> the template, with its evidence

`extraction` drives that chain once over all posts, and `tracking` again and again while posts arrive.
"""
