"""A table's spreadsheets: the fields file, the workbook of results, and its corrections."""
