variable "name" {}
variable "pool" { type = object({ size = string, count = optional(number) }) }
variable "lenient" { default = "default" }
variable "strict" {
  default  = "default"
  nullable = false
}

output "all" { value = [var.name, var.pool, var.lenient, var.strict, path.module] }
