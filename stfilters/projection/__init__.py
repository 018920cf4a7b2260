"""Carrying annotations over to a translation (PHEME chapter 4): translate, align, project, review."""
