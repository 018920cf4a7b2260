"""From the posts about an event to its filled slots (Intxaurrondo et al. 2015, "Diamonds").

    reading/      an annotated record -> a `Post`: the values that it states, and what the words around them say
    grouping/     posts -> the event that each reports                  group-events
    templates/    the posts of an event -> its filled slots             extract-event
    training/     posts and a knowledge base -> a template model        train-events

Each imports only from those above it, and from the modules beside this one: `schema`, `posts`, `moments`,
`knowledge_base` and `spool`.
"""
