// Objects as `kubectl get` prints them.
#pragma once

#include "deploy/units.hpp"

namespace gpulint::deploy {

/// If the object comes from a cluster, notes its live state and sheds what a dump adds and nothing reads. False for a
/// Pod that has ended.
bool settle_live_object(Object& object);

/// Gathers objects, keeping one Pod of each set of replicas, so that a large dump need not keep all its trees.
class ReplicaFolder {
 public:
  explicit ReplicaFolder(std::vector<Object>& objects) : objects_(objects) {}
  void add(Object object);

 private:
  std::vector<Object>& objects_;
  std::map<std::string, size_t> places_;
};

/// Makes one unit of the dumps that have an object in common, since they are of one cluster.
void join_dumps(std::vector<Unit>& units);

/// Of a live object that was dumped several times, keeps the latest.
void drop_repeated_objects(std::vector<Object>& objects);

}  // namespace gpulint::deploy
