restage_module(sim sequence)
