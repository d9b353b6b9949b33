restage_module(scheduler_program process scheduler PkgConfig::libxxhash)
