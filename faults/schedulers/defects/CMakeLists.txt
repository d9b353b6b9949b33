restage_module(defects scheduler oracle)
