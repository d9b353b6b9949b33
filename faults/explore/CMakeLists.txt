restage_module(explore sim oracle)
