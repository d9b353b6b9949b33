restage_module(defects scheduler)
