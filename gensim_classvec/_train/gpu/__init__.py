"""The back end that trains on a GPU. All but `limits.py` and `tiling.py` need PyTorch and Triton."""
