#![cfg_attr(fuzzing, no_main)]
novi_fuzz::target!(client_config);
