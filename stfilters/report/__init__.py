"""One HTML page from posts and templates: `page.render(title, summary.summarise(records))`."""
