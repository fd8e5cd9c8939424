"""What an estimator does on V_J once V_Jc has absorbed the residual."""
