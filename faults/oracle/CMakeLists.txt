restage_module(oracle trace)
