"""The models that the classifier blends. `recipes.py` says which a recipe has."""
