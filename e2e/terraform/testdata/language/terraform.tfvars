by_tfvars = "tfvars"
by_json   = "tfvars"
pools = {
  a = { size = "small", count = null, zones = [2, 1] }
  b = { size = "big", count = "3", disk = { kind = "fast" } }
}
