"""One HTML page from posts and templates: `page.render(title, summary.summarise(records))`.

store       the input, in a temporary database
figures     what a template states
incidents   finding the incidents, and the posts of each
legend      the places, incidents and sources that the page tells apart
sample      the posts whose text is in the page
meanings    what a span means, in words
cards       an incident's figures, where posts state them, and the words that it is found by
summary     all that the page is told
page        the HTML file, from the summary and assets/
"""
