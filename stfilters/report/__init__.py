"""One HTML page from posts and templates: `page.render(title, summary.summarise(records))`.

store     the input, in a temporary database
summary   what the page is told of it
page      the HTML file, from the summary and assets/
"""
