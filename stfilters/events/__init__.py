"""From a stream of posts to one template for each incident. The modules, in the order in which a post meets them:

    schema                     the kinds of incident, and their slots
    cues, quantities, moments  patterns; numbers and units; dates and times
    reading                    a record -> its words for incidents, and the values that it states
    attribution, wording       which of those belong to which incident; its rare words and hashtags
    reports, credence          -> a report for each incident that it speaks of, and how far to believe it
    grouping                   which incident a report is about, and which incidents are one
    incident, sites            an incident as the sum of its reports; where it happened
    aggregation                each slot's value from the posts' votes, by noisy-or; tolls and their history
    confidence, templates      an incident -> how likely it is to be real, and its template
    tracking, store, spool     the stream, and what is kept of it on disk

`slot_features`, `slot_model`, `supervision`, `training`, `linking` and `knowledge_base` are the way of Intxaurrondo et
al. 2015 ("Diamonds"): a CRF that learns the slots from a knowledge base.
"""
