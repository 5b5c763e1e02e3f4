"""Reads Office Open XML, Strict or Transitional: DOCX, XLSX and PPTX."""
