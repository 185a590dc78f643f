"""Any timed file as subtitles or as a transcript."""
