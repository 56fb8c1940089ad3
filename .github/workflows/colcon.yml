name: colcon

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        distro: [jazzy, kilted]
    container: ros:${{ matrix.distro }}-ros-base
    defaults:
      run:
        shell: bash
    env:
      DEBIAN_FRONTEND: noninteractive
    steps:
      - uses: actions/checkout@v4
        with:
          path: src/robolab_ros
      - name: Install dependencies
        run: |
          apt-get update
          apt-get install -y espeak-ng jackd2
          rosdep update --rosdistro "$ROS_DISTRO"
          rosdep install --from-paths src --ignore-src -y --skip-keys rviz2
          src/robolab_ros/scripts/system-packages run
          python3 -m venv --system-site-packages "$HOME/venv"
          # ROS's message packages are built against NumPy 1, and its pytest plug-ins against pytest 7.
          # The newest PyArrow needs NumPy 2, and does not tell pip.
          "$HOME/venv/bin/pip" install 'numpy<2' 'pytest<8' 'pyarrow<22' \
            './src/robolab_ros[vision,voice,robots,learn,sheet,midi,mcp,test]'
          "$HOME/venv/bin/pip" uninstall -y robolab_ros
      - name: Build and test
        run: |
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          source "$HOME/venv/bin/activate"
          python -m colcon build
          (cd src/robolab_ros/web && npm ci && npm run build)
          python -m colcon test --python-testing pytest --event-handlers console_direct+
          python -m colcon test-result --verbose
