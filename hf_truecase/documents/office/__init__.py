"""Excel workbooks and Word documents, which are zip archives of XML parts."""
