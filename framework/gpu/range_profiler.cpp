#include "gpu/range_profiler.hpp"

#include <cupti_range_profiler.h>

#include <algorithm>

#include "gpu/cupti.hpp"
#include "gpu/metrics.hpp"

namespace occ {
namespace {

using Profiler = CUpti_RangeProfiler_Object*;

void disable(Profiler profiler) {
  CUpti_RangeProfiler_Disable_Params params{CUpti_RangeProfiler_Disable_Params_STRUCT_SIZE, nullptr,
                                            profiler};
  cuptiRangeProfilerDisable(&params);
}

// A range that does not close is missing from the data, which the sweep notices.
void pop(Profiler profiler) {
  CUpti_RangeProfiler_PopRange_Params params{CUpti_RangeProfiler_PopRange_Params_STRUCT_SIZE,
                                             nullptr, profiler};
  cuptiRangeProfilerPopRange(&params);
}

void abandon_pass(Profiler profiler) {
  CUpti_RangeProfiler_Stop_Params params{CUpti_RangeProfiler_Stop_Params_STRUCT_SIZE, nullptr,
                                         profiler};
  cuptiRangeProfilerStop(&params);
}

// The harness does any replaying, so that the cache and the inputs are as they were in timing.
class RangeProfiler : public CounterSession {
 public:
  RangeProfiler(const Stage& stage, const std::vector<std::string>& metrics, Ranging ranging)
      : stage_(&stage),
        marked_(ranging == Ranging::marked),
        host_(chip_name()),
        config_(host_.choose(metrics)),
        passes_(passes_needed(config_)),
        profiler_(OCC_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params,
                            .ctx = current_context())
                      .pRangeProfilerObject) {
    data_.resize(OCC_CUPTI(cuptiRangeProfilerGetCounterDataSize,
                           CUpti_RangeProfiler_GetCounterDataSize_Params,
                           .pRangeProfilerObject = profiler_.get(),
                           .pMetricNames = host_.chosen().data(), .numMetrics = metrics.size(),
                           .maxNumOfRanges = max_ranges, .maxNumRangeTreeNodes = max_ranges)
                     .counterDataSize);
  }

  void begin() override {
    OCC_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
              CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
              .pRangeProfilerObject = profiler_.get(), .counterDataSize = data_.size(),
              .pCounterData = data_.data());
    pass_ = 0;
  }

  void start() override {
    kernel_name_.clear();
    if (marked_) start_pass();
  }

  void count(const Work& work, Cache cache, const std::string& name,
             const std::vector<int>& ordinals) override {
    stage_->set_cache(cache);
    Stage::finish("flushing L2");
    if (!marked_) {  // only now, or it would take in the flush and the benchmark's own set-up
      start_pass();
      Handle<Profiler, abandon_pass> running = std::move(running_);
      stage_->enqueue(work);
      Stage::finish();
      stop_pass(running.release());
      kernel_name_ = name;
      return;
    }
    OpenRange range;
    if (ordinals.empty()) {
      range = push(name);
      stage_->enqueue(work);
      Stage::finish();
      return;
    }
    const LaunchHook hook([&](const LaunchHook::Launch& launch) {
      if (std::ranges::count(ordinals, launch.ordinal) == 0) return;
      range = launch.entering ? push(name + '.' + std::to_string(launch.ordinal)) : nullptr;
    });
    stage_->enqueue(work);
    Stage::finish();
    hook.rethrow();
  }

  bool stop() override {
    if (marked_) stop_pass(running_.release());
    if (!marked_ && kernel_name_.empty()) return true;  // the work failed
    if (OCC_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                  .pRangeProfilerObject = profiler_.get())
            .numOfRangeDropped != 0) {
      throw DeviceError(DeviceError::Kind::unavailable, "the profiler dropped ranges");
    }
    return ++pass_ >= passes_;
  }

  std::vector<CountedRange> read() override {
    if (!marked_ && kernel_name_.empty()) return {};
    std::vector<CountedRange> ranges(OCC_CUPTI(cuptiRangeProfilerGetCounterDataInfo,
                                               CUpti_RangeProfiler_GetCounterDataInfo_Params,
                                               .pCounterDataImage = data_.data(),
                                               .counterDataImageSize = data_.size())
                                         .numTotalRanges);
    for (std::size_t i = 0; i < ranges.size(); ++i) {
      ranges[i].name =
          OCC_CUPTI(cuptiRangeProfilerCounterDataGetRangeInfo,
                    CUpti_RangeProfiler_CounterData_GetRangeInfo_Params,
                    .pCounterDataImage = data_.data(), .counterDataImageSize = data_.size(),
                    .rangeIndex = i, .rangeDelimiter = "/")
              .rangeName;
      ranges[i].values = host_.evaluate(data_, i);
    }
    if (!marked_ && ranges.size() == 1) ranges[0].name = kernel_name_;
    return ranges;
  }

 private:
  using OpenRange = Handle<Profiler, pop>;

  void start_pass() {
    OCC_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
              .pRangeProfilerObject = profiler_.get(), .configSize = config_.size(),
              .pConfig = config_.data(), .counterDataImageSize = data_.size(),
              .pCounterDataImage = data_.data(),
              .range = marked_ ? CUPTI_UserRange : CUPTI_AutoRange, .replayMode = CUPTI_UserReplay,
              .maxRangesPerPass = max_ranges, .numNestingLevels = 1, .minNestingLevel = 1,
              .passIndex = pass_, .targetNestingLevel = 1);
    OCC_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params,
              .pRangeProfilerObject = profiler_.get());
    running_.reset(profiler_.get());
  }

  static void stop_pass(Profiler profiler) {
    OCC_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params,
              .pRangeProfilerObject = profiler);
  }

  OpenRange push(const std::string& name) {
    OCC_CUPTI(cuptiRangeProfilerPushRange, CUpti_RangeProfiler_PushRange_Params,
              .pRangeProfilerObject = profiler_.get(), .pRangeName = name.c_str());
    return OpenRange(profiler_.get());
  }

  const Stage* stage_;
  bool marked_;
  std::string kernel_name_;  // of the one range, once a pass has run its kernel
  MetricHost host_;
  Bytes config_;
  Bytes data_;
  std::size_t passes_;
  std::size_t pass_ = 0;
  Handle<Profiler, disable> profiler_;
  Handle<Profiler, abandon_pass> running_;
};

}  // namespace

std::unique_ptr<CounterSession> open_range_profiler(const Stage& stage,
                                                    const std::vector<std::string>& metrics,
                                                    Ranging ranging) {
  return std::make_unique<RangeProfiler>(stage, metrics, ranging);
}

}  // namespace occ
