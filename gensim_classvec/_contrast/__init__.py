"""How far each word's meaning differs between classes, and whether that is more than chance."""
