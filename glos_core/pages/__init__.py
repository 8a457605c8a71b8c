"""Pages that play signing in a browser, each as one file: the review page and the dictionary."""
