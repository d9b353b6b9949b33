restage_module(backends run spark)
