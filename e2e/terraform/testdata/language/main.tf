# Each variable is set in one more place than the last, so that each place wins once.
variable "by_default" { default = "default" }
variable "by_environment" { default = "default" }
variable "by_tfvars" { default = "default" }
variable "by_json" { default = "default" }
variable "by_auto" { default = "default" }
variable "by_file" { default = "default" }
variable "by_flag" { default = "default" }

variable "typed_flag" { type = map(list(number)) }
variable "number_flag" { type = number }

variable "pools" {
  type = map(object({
    size   = string
    count  = optional(number, 1)
    labels = optional(map(string), {})
    zones  = optional(set(string))
    disk   = optional(object({ gb = optional(number, 64), kind = optional(string) }), {})
  }))
}

locals {
  overridden = "base"
}

module "child" {
  source   = "./child"
  for_each = var.pools
  name     = each.key
  pool     = each.value
  strict   = null
  lenient  = null
}

module "counted" {
  source = "./child"
  count  = 2
  name   = "n${count.index}"
  pool   = { size = 5, surplus = true }
}

output "variables" {
  value = [var.by_default, var.by_environment, var.by_tfvars, var.by_json, var.by_auto, var.by_file, var.by_flag, var.typed_flag, var.number_flag, var.pools]
}

output "modules" {
  value = [module.child, module.counted[*].all, local.overridden, local.from_json, local.engine]
}
