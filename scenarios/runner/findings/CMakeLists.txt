restage_module(findings backends explore)
