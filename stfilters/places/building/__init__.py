"""Making a gazetteer file. Only `build-gazetteer` and the recipes import this; `ground` reads what it wrote."""
