// Prometheus alerts about GPUs, in PrometheusRule objects, plain rule files, ConfigMaps and Helm values.
#pragma once

#include "kubernetes/facts.hpp"

namespace gpulint::kubernetes {

Kinds alert_kinds();

std::vector<Alert> read_alerts(const Inventory& inventory);

/// A resource name as kube-state-metrics exports it in the `resource` label.
std::string exported_name(std::string_view resource);

}  // namespace gpulint::kubernetes
