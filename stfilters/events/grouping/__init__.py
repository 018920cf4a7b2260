"""Which event a post is about.

reports       a post -> where, when and how large it says that an event was
grouper       reports -> events, found from the reports alone
linking       reports -> the events of a knowledge base
intake        records -> posts with their events, through the grouper; `assignment` marks the records instead
state         the events so far, kept from one run to the next; `expiry` closes them
"""
