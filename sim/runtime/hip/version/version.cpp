// The one file that differs between the libraries.
namespace lanewise::runtime::hip {

extern const int kMajorVersion = LANEWISE_HIP_MAJOR;

}  // namespace lanewise::runtime::hip
