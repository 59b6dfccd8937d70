#include "analysis/wording.hpp"

#include <fmt/format.h>

#include <cmath>

#include "base/text.hpp"
#include "results/names.hpp"

namespace occ {

std::string in_decimals(double value, int decimals) {
  std::string text = fmt::format("{:.{}f}", value, decimals);
  if (text[0] == '-' && text.find_first_not_of("-0.") == std::string::npos) text.erase(0, 1);
  return text;
}

std::string in_percent(double fraction) { return in_decimals(100 * fraction, 1) + '%'; }

std::string signed_percent(double share) {
  const std::string text = in_percent(share);
  return text[0] == '-' ? text : '+' + text;
}

std::string in_time(double us) {
  if (std::abs(us) < 999.995) return in_decimals(us, 2) + " us";
  if (std::abs(us) < 999'995) return in_decimals(us / 1e3, 2) + " ms";
  return in_decimals(us / 1e6, 2) + " s";
}

std::string count_of(std::int64_t count, std::string_view singular) {
  return fmt::format("{} {}{}", count, singular, count == 1 ? "" : "s");
}

std::string listed(const std::vector<std::string>& items) {
  if (items.size() < 2) return join(items, "");
  return join({items.begin(), items.end() - 1}, ", ") + " and " + items.back();
}

std::string tuned_values(const std::vector<Param>& params) {
  std::vector<std::string> values;
  for (const Param& param : params) {
    if (param.tuned) values.push_back(param.name + ':' + to_string(param.value));
  }
  return join(values, ", ");
}

std::string limiter_names(const std::vector<Limiter>& limiters, std::string_view separator) {
  std::vector<std::string> names;
  names.reserve(limiters.size());
  for (const Limiter limiter : limiters) names.emplace_back(to_string(limiter));
  return join(names, separator);
}

std::string model_name(std::string_view name, int sm_count, std::string_view mig_profile) {
  return fmt::format("{} ({} SMs{}{})", name, sm_count, mig_profile.empty() ? "" : ", MIG ",
                     mig_profile);
}

std::string mixed_caches(const std::string& first, Cache cache, const std::string& second) {
  return fmt::format("{} was measured with a {} cache and {} with a {} one", first,
                     to_string(cache), second,
                     to_string(cache == Cache::cold ? Cache::warm : Cache::cold));
}

}  // namespace occ
