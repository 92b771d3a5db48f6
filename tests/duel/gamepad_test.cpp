#include <SDL.h>
#include <gtest/gtest.h>

#include <optional>

#include "duel/app/keymap.hpp"

namespace duel {
namespace {

class DuelGamepad : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(SDL_Init(SDL_INIT_GAMECONTROLLER), 0) << SDL_GetError();
    controls_.emplace();
    plug_in();
  }

  void TearDown() override {
    controls_.reset();
    SDL_Quit();
  }

  void plug_in() {
    index_ = SDL_JoystickAttachVirtual(SDL_JOYSTICK_TYPE_GAMECONTROLLER, SDL_CONTROLLER_AXIS_MAX,
                                       SDL_CONTROLLER_BUTTON_MAX, 0);
    ASSERT_GE(index_, 0) << SDL_GetError();
    next_frame();
    ASSERT_NE(pad(), nullptr) << "Controls should have opened it";
  }

  void unplug() const { ASSERT_EQ(SDL_JoystickDetachVirtual(index_), 0); }

  [[nodiscard]] SDL_Joystick* pad() const {
    return SDL_JoystickFromInstanceID(SDL_JoystickGetDeviceInstanceID(index_));
  }

  Input next_frame() {
    controls_->begin_frame();
    for (SDL_Event event; SDL_PollEvent(&event) != 0;) controls_->handle(event);
    return read_input(*controls_);
  }

  [[nodiscard]] bool bursts() const { return asks_for_burst(*controls_, BurstButton(0)); }

  [[nodiscard]] window::Point right_stick() const {
    return controls_->stick(SDL_CONTROLLER_AXIS_RIGHTX, SDL_CONTROLLER_AXIS_RIGHTY)
        .value_or(window::Point{});
  }

 private:
  std::optional<window::Controls> controls_;
  int index_ = -1;
};

TEST_F(DuelGamepad, TheStickMovesOutsideItsDeadZone) {
  SDL_JoystickSetVirtualAxis(pad(), SDL_CONTROLLER_AXIS_LEFTX, -4000);
  EXPECT_EQ(next_frame(), Input{});
  SDL_JoystickSetVirtualAxis(pad(), SDL_CONTROLLER_AXIS_LEFTX, -30000);
  SDL_JoystickSetVirtualAxis(pad(), SDL_CONTROLLER_AXIS_LEFTY, -30000);
  EXPECT_EQ(next_frame(), (Input{.move = -1, .jump = true}));
}

TEST_F(DuelGamepad, AStickGivesADirectionOutsideItsDeadZone) {
  SDL_JoystickSetVirtualAxis(pad(), SDL_CONTROLLER_AXIS_RIGHTX, 13000);
  next_frame();
  EXPECT_EQ(length(right_stick()), 0);
  SDL_JoystickSetVirtualAxis(pad(), SDL_CONTROLLER_AXIS_RIGHTY, -13000);
  next_frame();
  EXPECT_NEAR(angle_of(right_stick()), -0.785, 0.01);
}

TEST_F(DuelGamepad, AHeldButtonStrikesOnceButKeepsBlocking) {
  SDL_JoystickSetVirtualButton(pad(), SDL_CONTROLLER_BUTTON_X, SDL_PRESSED);
  SDL_JoystickSetVirtualButton(pad(), SDL_CONTROLLER_BUTTON_RIGHTSHOULDER, SDL_PRESSED);
  EXPECT_EQ(next_frame(), (Input{.block = true, .punch = true}));
  EXPECT_EQ(next_frame(), Input{.block = true});
}

TEST_F(DuelGamepad, AHeldButtonAsksForOneBurst) {
  SDL_JoystickSetVirtualButton(pad(), SDL_CONTROLLER_BUTTON_Y, SDL_PRESSED);
  EXPECT_EQ(next_frame(), Input{});
  EXPECT_TRUE(bursts());
  next_frame();
  EXPECT_FALSE(bursts());
}

TEST_F(DuelGamepad, UnpluggingReleasesItsButtonsAndAnotherPadTakesOver) {
  SDL_JoystickSetVirtualButton(pad(), SDL_CONTROLLER_BUTTON_DPAD_RIGHT, SDL_PRESSED);
  EXPECT_EQ(next_frame(), Input{.move = 1});
  unplug();
  EXPECT_EQ(next_frame(), Input{});
  ASSERT_NO_FATAL_FAILURE(plug_in());
  SDL_JoystickSetVirtualButton(pad(), SDL_CONTROLLER_BUTTON_B, SDL_PRESSED);
  EXPECT_EQ(next_frame(), Input{.fireball = true});
}

}  // namespace
}  // namespace duel
