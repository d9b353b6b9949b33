restage_module(trace model)
