#pragma once

#include <hdf5.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "coppice/field/cell_data.hpp"

// What checkpoints need of HDF5. A failure throws `Error` with HDF5's own cause.
namespace coppice::detail::hdf5 {

/// Before any other call. HDF5 then prints nothing.
void start();

void check(std::int64_t result);

/// Owns any object of HDF5's.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) { check(id); }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }
  Handle(Handle&& other) noexcept : id_(other.release()) {}
  Handle& operator=(Handle&&) = delete;

  operator hid_t() const { return id_; }  // NOLINT(google-explicit-constructor)
  hid_t release() { return std::exchange(id_, H5I_INVALID_HID); }

 private:
  hid_t id_;
};

hid_t typeOf(ElementType type);

void writeAttribute(hid_t object, const char* name, std::int64_t value);
std::int64_t readAttribute(hid_t object, const char* name);
/// The groups on the way need not exist.
bool holds(hid_t file, const std::string& path);

/// The names of the datasets in a group, or of its groups.
std::vector<std::string> membersOf(hid_t file, const std::string& group, H5I_type_t kind);

/// A dataset of rows, all of one width.
class Table {
 public:
  /// Makes the groups on the way too. In a parallel file this is collective, and the rest is not.
  static Table create(hid_t file, const std::string& path, hid_t type, std::int64_t rows, std::int64_t columns);
  static Table open(hid_t file, const std::string& path);

  hid_t id() const { return dataset_; }
  std::int64_t rows() const { return rows_; }
  std::int64_t columns() const { return columns_; }
  std::size_t rowBytes() const { return columns_ * H5Tget_size(type_); }
  bool hasType(hid_t type) const { return H5Tequal(type_, type) > 0; }

  void write(std::int64_t firstRow, std::span<const std::byte> bytes) const;
  void read(std::int64_t firstRow, std::span<std::byte> bytes) const;

 private:
  explicit Table(Handle dataset);
  /// The spaces in memory and in the file.
  std::pair<Handle, Handle> select(std::int64_t firstRow, std::size_t bytes) const;

  Handle dataset_;
  Handle type_;
  std::int64_t rows_ = 0;
  std::int64_t columns_ = 0;
};

}  // namespace coppice::detail::hdf5
