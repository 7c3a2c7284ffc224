locals { engine = "tofu" }
