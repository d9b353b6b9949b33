restage_module(verdict load)
