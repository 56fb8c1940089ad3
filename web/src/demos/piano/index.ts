import type { Demo } from "../../shell";

export default {
  title: "Piano",
  mount({ stage }) {
    stage.light.aim([0, 0, 0], 0.8);
    stage.cameras.setViews([{ name: "Performer", pose: { position: [-1, 0, 0.7], target: [0, 0, 0] } }]);
  },
} satisfies Demo;
