#pragma once

#include <vtkCallbackCommand.h>
#include <vtkNew.h>

namespace coppice::detail {

/// Notes whether VTK complains. An object that has an observer for its complaints does not print them.
class VtkComplaints {
 public:
  VtkComplaints() {
    observer_->SetClientData(&any_);
    observer_->SetCallback([](vtkObject*, unsigned long, void* flag, void*) { *static_cast<bool*>(flag) = true; });
  }
  VtkComplaints(const VtkComplaints&) = delete;
  VtkComplaints& operator=(const VtkComplaints&) = delete;
  ~VtkComplaints() { observer_->SetCallback(nullptr); }

  vtkCommand* observer() { return observer_; }
  bool any() const { return any_; }

 private:
  vtkNew<vtkCallbackCommand> observer_;
  bool any_ = false;
};

}  // namespace coppice::detail
