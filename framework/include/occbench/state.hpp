#pragma once

#include "occbench/launch.hpp"
#include "occbench/params.hpp"

struct __half;         // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier,readability-identifier-naming)

namespace occ {

class Call;

// What a check of the output found: true, false, or the answer of check_each.
struct Mismatches {
  Mismatches(bool right = true) : count(right ? 0 : 1) {}
  Mismatches(std::uint64_t wrong, std::uint64_t first_wrong, std::uint64_t of)
      : count(wrong), first(first_wrong), checked(of) {}

  std::uint64_t count;
  std::uint64_t first = 0;
  std::uint64_t checked = 0;
};

namespace detail {

enum class Fill { zeros, bits, float16, bfloat16, float32, float64 };

template <class T>
constexpr Fill random_fill() {
  if constexpr (std::is_same_v<T, float>) {
    return Fill::float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return Fill::float64;
  } else if constexpr (std::is_same_v<T, __half>) {
    return Fill::float16;
  } else if constexpr (std::is_same_v<T, __nv_bfloat16>) {
    return Fill::bfloat16;
  } else if constexpr (requires { T::x; }) {  // float4 and its kin
    return random_fill<decltype(T::x)>();
  } else {
    static_assert(std::is_integral_v<T> && !std::is_same_v<T, bool>,
                  "state.random takes integers, floating-point types and CUDA's vectors of them; "
                  "for anything else, fill state.zeros inside state.once");
    return Fill::bits;
  }
}

// Anything else may hold a count or an index.
template <class T>
constexpr bool is_real =
    std::is_floating_point_v<T> || std::is_same_v<T, __half> || std::is_same_v<T, __nv_bfloat16> ||
    std::is_same_v<T, float2> || std::is_same_v<T, float4> || std::is_same_v<T, double2>;

}  // namespace detail

// A benchmark function's handle on the harness. The function is called several times for each
// configuration, and describes the same work each time with one call of launch or run.
class State : public Params {
 public:
  explicit State(Call& call);

  // Device memory that the harness owns and keeps across the configurations of a problem. It holds
  // its first contents at every call. Floating-point values lie in [-1, 1); integers use all bits.
  template <class T>
  T* random(Integer count) {
    return static_cast<T*>(buffer(count, sizeof(T), detail::random_fill<T>(), detail::is_real<T>));
  }
  template <class T>
  T* zeros(Integer count) {
    return static_cast<T*>(buffer(count, sizeof(T), detail::Fill::zeros, detail::is_real<T>));
  }

  // What make() returned the first time that this problem asked for `key`. A buffer taken inside
  // make() has as its first contents what make() left in it.
  template <class Make>
  auto& once(Text key, Make make) {
    using T = std::remove_cvref_t<decltype(make())>;
    const auto build = [&] { return detail::own(new T(make())); };
    const bool for_effect = std::is_integral_v<T> || std::is_enum_v<T>;  // a status, or a dummy
    return *static_cast<T*>(kept(key, detail::signature_of<T>(), for_effect, build));
  }

  // Measures one kernel.
  template <class... Parameters>
  void launch(void (*kernel)(Parameters...), const LaunchShape& shape,
              std::type_identity_t<Parameters>... arguments) {
    const void* pointers[] = {static_cast<const void*>(&arguments)..., nullptr};
    launch_kernel(reinterpret_cast<const void*>(kernel), shape, pointers);
  }

  // Likewise from a file. Each argument must have the size that the kernel expects.
  template <class... Arguments>
  void launch(const KernelFile& file, const LaunchShape& shape, Arguments... arguments) {
    const void* pointers[] = {static_cast<const void*>(&arguments)..., nullptr};
    const std::size_t sizes[] = {sizeof(Arguments)..., 0};
    launch_file(file, shape, pointers, sizes);
  }

  // Measures whatever work(stream) puts on the GPU, on this stream or any other.
  template <class Work>
  void run(Work work) {
    const auto erased = [&](cudaStream_t s) { invoke(work, s); };
    run_work(erased);
  }

  // Calls restore(stream) before every execution, untimed. It comes before launch or run.
  template <class Restore>
  void reset(Restore restore) {
    set_reset(detail::own(new Restore(static_cast<Restore&&>(restore))),
              [](void* f, cudaStream_t s) { invoke(*static_cast<Restore*>(f), s); });
  }

  // Calls test() once for the configuration, after one execution on fresh inputs. It returns a bool
  // or the answer of check_each, or throws.
  template <class Test>
  void verify(Test test) {
    using Answer = std::remove_cvref_t<decltype(test())>;
    static_assert(
        std::is_void_v<Answer> || std::is_same_v<Answer, bool> ||
            std::is_same_v<Answer, Mismatches>,
        "a test returns a bool that is true if all is right, or the answer of check_each; "
        "compare a count or a status with 0");
    add_check(detail::own(new Test(static_cast<Test&&>(test))), [](void* f) -> Mismatches {
      if constexpr (std::is_void_v<Answer>) {
        (*static_cast<Test*>(f))();
        return true;
      } else {
        return (*static_cast<Test*>(f))();
      }
    });
  }

  // For verify: a device copy of a harness buffer's first contents.
  template <class T>
  const T* initial(const T* harness_buffer) {
    return static_cast<const T*>(first_contents(harness_buffer));
  }

  // What one execution moves, handles and computes, and any figure of your own.
  template <class T>
  void bytes(T count) {
    declare(Amount::bytes, static_cast<double>(count));
  }
  template <class T>
  void items(T count) {
    declare(Amount::items, static_cast<double>(count));
  }
  template <class T>
  void flops(T count) {
    declare(Amount::flops, static_cast<double>(count));
  }
  void counter(Text name, double value);

  // Leaves the function; the configuration is recorded as skipped.
  [[noreturn]] void skip(Text reason);

  const DeviceLimits& device() const;
  bool predicting() const;  // under --predict there is no GPU, and nothing runs
  cudaStream_t stream() const;

  // Blocks of this kernel that one SM holds, also when predicting. The grid is ignored.
  template <class... Parameters>
  int blocks_per_sm(void (*kernel)(Parameters...), const LaunchShape& shape) {
    return resident_blocks(reinterpret_cast<const void*>(kernel), shape);
  }

 private:
  enum class Amount { bytes, items, flops };

  template <class F>
  static void invoke(F& f, cudaStream_t s) {
    if constexpr (!std::is_invocable_v<F&, cudaStream_t>) {
      auto without_stream = [&](cudaStream_t) { return f(); };
      invoke(without_stream, s);
    } else if constexpr (std::is_same_v<decltype(f(s)), cudaError_t>) {
      check(f(s));
    } else {
      f(s);
    }
  }

  void* buffer(Integer count, std::size_t element_size, detail::Fill fill, bool real);
  void* kept(Text key, const char* type, bool for_effect, FunctionRef<detail::Owned()> make);
  const void* first_contents(const void* harness_buffer);
  void launch_kernel(const void* kernel, const LaunchShape& shape, const void** arguments);
  void launch_file(const KernelFile& file, const LaunchShape& shape, const void** arguments,
                   const std::size_t* sizes);
  void run_work(FunctionRef<void(cudaStream_t)> work);
  void set_reset(detail::Owned restore, void (*call)(void*, cudaStream_t));
  void add_check(detail::Owned test, Mismatches (*call)(void*));
  void declare(Amount amount, double count);
  int resident_blocks(const void* kernel, const LaunchShape& shape);

  Call* call_;
};

}  // namespace occ
