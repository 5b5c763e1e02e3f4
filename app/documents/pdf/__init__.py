"""Gets from PDFium what is on each page of a PDF, and says what could not be read."""
