locals { overridden = "override" }
