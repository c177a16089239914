"""Ways to look at a report: a terminal, a Chrome trace and a web page."""
