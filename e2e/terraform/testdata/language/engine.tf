locals { engine = "tf" }
