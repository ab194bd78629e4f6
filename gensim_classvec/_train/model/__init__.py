"""What every model shares: the base class, its objective, a run of training, and saving."""
