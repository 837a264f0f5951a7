#include "coppice/io/checkpoint/hdf5.hpp"

#include <array>

#include "coppice/core/error.hpp"

namespace coppice::detail::hdf5 {

void start() {
  // Its clean-up crashes on a file that could not be closed. If MPI runs by now, MPI's end still calls that.
  H5dont_atexit();
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
}

void check(std::int64_t result) {
  if (result >= 0) return;
  std::string cause = "HDF5 gives no cause";
  const auto takeDeepest = [](unsigned depth, const H5E_error2_t* error, void* text) -> herr_t {
    if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, takeDeepest, &cause);
  throw Error(cause.substr(0, cause.find('\n')));
}

hid_t typeOf(ElementType type) {
  if (type == ElementType::uint8) return H5T_NATIVE_UINT8;
  if (type == ElementType::int32) return H5T_NATIVE_INT32;
  return type == ElementType::float32 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
}

void writeAttribute(hid_t object, const char* name, std::int64_t value) {
  const Handle scalar(H5Screate(H5S_SCALAR));
  const Handle attribute(H5Acreate2(object, name, H5T_NATIVE_INT64, scalar, H5P_DEFAULT, H5P_DEFAULT));
  check(H5Awrite(attribute, H5T_NATIVE_INT64, &value));
}

std::int64_t readAttribute(hid_t object, const char* name) {
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  if (H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute))) != 1) {
    throw Error(std::string(name) + " is not one number");
  }
  std::int64_t value = 0;
  check(H5Aread(attribute, H5T_NATIVE_INT64, &value));
  return value;
}

bool holds(hid_t file, const std::string& path) {
  for (std::size_t end = path.find('/');; end = path.find('/', end + 1)) {
    const htri_t exists = H5Lexists(file, path.substr(0, end).c_str(), H5P_DEFAULT);
    check(exists);
    if (exists == 0 || end == std::string::npos) return exists > 0;
  }
}

std::vector<std::string> membersOf(hid_t file, const std::string& group, H5I_type_t kind) {
  const Handle opened(H5Gopen2(file, group.c_str(), H5P_DEFAULT));
  std::vector<std::string> names;
  const auto add = [](hid_t, const char* name, const H5L_info_t*, void* list) -> herr_t {
    static_cast<std::vector<std::string>*>(list)->emplace_back(name);
    return 0;
  };
  check(H5Literate(opened, H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add, &names));
  std::erase_if(names, [&](const std::string& name) {
    return H5Iget_type(Handle(H5Oopen(opened, name.c_str(), H5P_DEFAULT))) != kind;
  });
  return names;
}

Table Table::create(hid_t file, const std::string& path, hid_t type, std::int64_t rows, std::int64_t columns) {
  const std::array extent{static_cast<hsize_t>(rows), static_cast<hsize_t>(columns)};
  const Handle space(H5Screate_simple(2, extent.data(), nullptr));
  const Handle link(H5Pcreate(H5P_LINK_CREATE));
  check(H5Pset_create_intermediate_group(link, 1));
  const Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  return Table(Handle(H5Dcreate2(file, path.c_str(), type, space, link, creation, H5P_DEFAULT)));
}

Table Table::open(hid_t file, const std::string& path) {
  return Table(Handle(H5Dopen2(file, path.c_str(), H5P_DEFAULT)));
}

Table::Table(Handle dataset) : dataset_(std::move(dataset)), type_(H5Dget_type(dataset_)) {
  const Handle space(H5Dget_space(dataset_));
  std::array<hsize_t, 2> extent{};
  if (H5Sget_simple_extent_ndims(space) != 2) throw Error("a dataset is not a table");
  check(H5Sget_simple_extent_dims(space, extent.data(), nullptr));
  rows_ = static_cast<std::int64_t>(extent[0]);
  columns_ = static_cast<std::int64_t>(extent[1]);
}

std::pair<Handle, Handle> Table::select(std::int64_t firstRow, std::size_t bytes) const {
  const std::array<hsize_t, 2> first{static_cast<hsize_t>(firstRow), 0};
  const std::array<hsize_t, 2> count{bytes / rowBytes(), static_cast<hsize_t>(columns_)};
  Handle inFile(H5Dget_space(dataset_));
  check(H5Sselect_hyperslab(inFile, H5S_SELECT_SET, first.data(), nullptr, count.data(), nullptr));
  return {Handle(H5Screate_simple(2, count.data(), nullptr)), std::move(inFile)};
}

void Table::write(std::int64_t firstRow, std::span<const std::byte> bytes) const {
  if (bytes.empty()) return;
  const auto [inMemory, inFile] = select(firstRow, bytes.size());
  check(H5Dwrite(dataset_, type_, inMemory, inFile, H5P_DEFAULT, bytes.data()));
}

void Table::read(std::int64_t firstRow, std::span<std::byte> bytes) const {
  if (bytes.empty()) return;
  const auto [inMemory, inFile] = select(firstRow, bytes.size());
  check(H5Dread(dataset_, type_, inMemory, inFile, H5P_DEFAULT, bytes.data()));
}

}  // namespace coppice::detail::hdf5
